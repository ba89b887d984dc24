"""The agents that are connected: one for each conversation of a process in a project."""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass

from clients.facts import Client
from inbox import processes
from inbox.store import Store


@dataclass(frozen=True)
class Caller:
    """Who makes a call."""

    client: Client
    project: str
    conversation: str = ""  # where the client or the transport tells chats apart
    remote: bool = False


@dataclass(frozen=True)
class Agent:
    id: str
    project: str
    client: str
    number: int
    label: str  # the client, with the number when it is not the only one of its kind in the project


def register(store: Store, process: str, caller: Caller) -> str:
    """The caller's agent id. A new agent gets the lowest number that is free."""
    import hashlib

    identity = "\0".join((process, caller.conversation, caller.client.label, caller.project))
    agent_id = hashlib.sha256(identity.encode()).hexdigest()[:12]
    if store.row("SELECT 1 FROM agents WHERE id = ?", [agent_id]) is None:
        if connected(store, caller.project):
            processes.forget_dead(store)
        taken = {agent.number for agent in connected(store, caller.project) if agent.client == caller.client.label}
        store.insert(
            "agents",
            id=agent_id,
            process=process,
            conversation=caller.conversation,
            project=caller.project,
            client=caller.client.label,
            number=next(number for number in itertools.count(1) if number not in taken),
        )
    return agent_id


def connected(store: Store, project: str | None = None) -> list[Agent]:
    sql = """SELECT *, count(*) OVER (PARTITION BY project, client) AS alike FROM agents
             WHERE :project IS NULL OR project = :project ORDER BY project, client, number"""
    return [
        Agent(
            row["id"],
            row["project"],
            row["client"],
            row["number"],
            f"{row['client']} #{row['number']}" if row["alike"] > 1 else row["client"],
        )
        for row in store.rows(sql, {"project": project})
    ]


def forget(store: Store, process: str, conversations: Iterable[str]) -> None:
    """For a process that outlives its agents. One that calls again gets its id back."""
    sql = "DELETE FROM agents WHERE process = ? AND conversation IN (SELECT value FROM json_each(?))"
    with store.write(sync=False):
        store.run(sql, [process, json.dumps(list(conversations))])


def forget_silent(store: Store, process: str, since: float, connected_conversations: Iterable[str]) -> None:
    """Forget those that hold no connection, and have not listened for an answer `since` a time."""
    sql = """DELETE FROM agents WHERE process = ? AND conversation NOT IN (SELECT value FROM json_each(?))
             AND (SELECT id FROM questions WHERE project = agents.project AND agent = agents.id AND listen_until > ?
                  ORDER BY id DESC LIMIT 1) IS NULL"""
    with store.write(sync=False):
        store.run(sql, [process, json.dumps(list(connected_conversations)), since])
