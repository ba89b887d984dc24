"""The agents that are connected: one for each conversation of a process in a project."""

import hashlib
import itertools

from inbox import processes
from inbox.models import Caller
from inbox.store import Store


def register(store: Store, process: str, caller: Caller) -> str:
    """Return the caller's agent id. A new agent gets the lowest number that is free."""
    identity = "\0".join((process, caller.conversation, caller.client.label, caller.project))
    agent_id, client = hashlib.sha256(identity.encode()).hexdigest()[:12], caller.client.label
    if not store.agents.has(agent_id):
        if store.agents.connected(caller.project):
            processes.forget_dead(store)
        taken = {agent.number for agent in store.agents.connected(caller.project) if agent.client == client}
        number = next(number for number in itertools.count(1) if number not in taken)
        store.agents.add(agent_id, process, caller.conversation, caller.project, client, number)
    return agent_id
