"""The `vecstore` command. It holds no logic, and imports what a command needs only when it runs."""
