"""The settings, one module per section. `tree` joins them, and `litatlas.config` loads them."""
