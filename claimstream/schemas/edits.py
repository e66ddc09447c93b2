"""An outlet's change to a fact in an article that it had published."""

from datetime import datetime

from pydantic import Field

from claimstream.schemas.fields import Output


class Edit(Output):
    document_id: str
    source: str | None
    edited_at: datetime = Field(description="When its feed was found to have changed.")
    was: str = Field(description="The sentence as it stood.")
    now: str = Field(description="The sentence after the edit. Empty if it was taken out.")
    was_words: str
    now_words: str
    is_noted: bool = Field(description="The article gained a correction note with it.")
    claim_id: str | None = Field(description="The flagged claim that it mends, if any.")
