"""`withdraw`: takes documents out of the evidence."""

from claimstream.cli import console
from claimstream.memory.evidence import documents
from claimstream.memory.postgres.database import open_transaction
from claimstream.settings import Settings


async def withdraw(settings: Settings, names: list[str]) -> bool:
    async with open_transaction(settings) as connection:
        missing = [name for name in names if not await documents.withdraw(connection, [name])]
    for name in missing:
        console.complain(f"no document in the evidence has the id or address {name}")
    console.tell(f"Withdrew {len(names) - len(missing)}.")
    return not missing
