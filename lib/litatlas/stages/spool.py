"""Rows that one round of tasks leaves in scratch for the next."""

from dataclasses import dataclass

import pyarrow as pa

from litatlas.workspace.storage import Folder


@dataclass(frozen=True)
class Spool:
    """Numbered Arrow tables. It pickles."""

    folder: Folder
    name: str

    def save(self, number: int, rows: pa.Table) -> None:
        with (
            self.folder.writing(f"{self.name}-{number}") as file,
            pa.ipc.new_stream(file, rows.schema) as out,
        ):
            out.write_table(rows)

    def load(self, number: int) -> pa.Table:
        return pa.ipc.open_stream(self.folder.read(f"{self.name}-{number}")).read_all()
