"""For work of several rounds: how many tasks it takes, and the rows that one round leaves for the next."""

from dataclasses import dataclass

import pyarrow as pa

from litatlas.workspace.storage import Folder


def light_shards(shards: int) -> int:
    """For rounds that move a few numbers for each document, and so would spend most of their time starting tasks."""
    return shards if shards <= 2 else 2 * -(-shards // 8)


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
