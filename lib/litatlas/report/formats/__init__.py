"""The file formats of exports. A writer streams a table's pieces into an open file."""
