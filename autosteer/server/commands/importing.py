"""The command that imports the Electron AutoSteer's work."""

from autosteer.importers.electron import Imported
from autosteer.server.commands.registry import Call, Commands, Nothing

commands = Commands()


@commands.add("import.electron")
def import_electron(call: Call, _: Nothing) -> Imported:
    return call.services.importer.run(call.env)
