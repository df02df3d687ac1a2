"""${message}"""

from alembic import op

# The id is also this file's name: a number, then words, in at most 32 characters.
revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}


def upgrade() -> None:
    op.execute("")
