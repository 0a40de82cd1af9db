from fastapi import APIRouter, Depends

from gradrill.web.dependencies import App, User
from gradrill.web.lanes import SAVES
from gradrill.web.waiting import Received
from gradrill.work.attempts import drafts
from gradrill.work.attempts.drafts import ChangesIn, Merged

router = APIRouter(tags=["Attempts"])


@router.patch("/attempts/{id}/draft", dependencies=[Depends(SAVES)])
async def change_draft(at: Received, app: App, account: User, id: str, body: ChangesIn) -> Merged:
    """Change some parts, and leave the rest. After an exam's end: 409, with `late`."""
    return await drafts.save_changes(app.database, account, id, body, at)
