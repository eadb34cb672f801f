"""What the website and search need for fields, changes and attachments."""

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    pass
