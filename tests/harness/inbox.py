"""Looking into the inbox that real processes share."""

from inbox import processes
from tests.harness.waiting import until


def question_titled(store, title, status="waiting"):
    """The newest question whose title starts so, once it has that status."""

    def find():
        processes.forget_dead(store)
        listed = reversed(store.questions.listed())
        return next((each for each in listed if each.title.startswith(title) and each.status == status), None)

    return until(find)


def pid_of(store, role):
    def find():
        processes.forget_dead(store)
        return store.db.value("SELECT pid FROM processes WHERE role = ?", [role])

    return until(find)
