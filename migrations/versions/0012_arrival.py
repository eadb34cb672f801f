"""The order of arrival, for the API."""

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    pass
