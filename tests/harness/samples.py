"""Seeded messages, screenshots and histories."""

import io
import random
import re
import time

from PIL import Image, ImageDraw

from inbox.models import Reply, Request

_WORDS = re.findall(
    r"\w+",
    "the a of to and invoice total rounding retry queue webhook cache schema migration test order cart line tax "
    "config parser token session branch commit review failing passes timeout index query column handler",
)
_CHINESE = "订单金额四舍五入缓存迁移测试配置解析会话分支提交审查超时索引查询"


def sentence(chance, words=14):
    return " ".join(chance.choices(_WORDS, k=words)).capitalize() + "."


def report(size, seed=0):
    """About `size` characters of what agents write: prose, lists, code, diffs and tables."""
    chance, parts = random.Random(seed), [f"## Report {seed}"]

    def word():
        return chance.choice(_WORDS)

    kinds = (
        lambda: (
            f"{sentence(chance, 24)} It is in `{word()}_{word()}()`, and **{sentence(chance, 5)}** {sentence(chance)}"
        ),
        lambda: "\n".join(f"- {sentence(chance, 9)} See src/{word()}.py:{chance.randint(1, 400)}" for _ in range(4)),
        lambda: (
            "```python\n" + "".join(f'def {word()}_{n}(x):\n    return x["{word()}"] + {n}\n' for n in range(3)) + "```"
        ),
        lambda: (
            "| File | Change |\n|---|---|\n" + "\n".join(f"| {word()}.py | {sentence(chance, 5)} |" for _ in range(3))
        ),
        lambda: "```diff\n" + "".join(f"{sign}    {word()} = {word()}({word()})\n" for sign in " -+ ") + "```",
        lambda: f"### {sentence(chance, 4)}",
    )
    length = 0
    while length < size:
        parts.append(kinds[(len(parts) - 1) % len(kinds)]())
        length += len(parts[-1]) + 2
    return "\n\n".join(parts)


def screenshot(width=3840, height=2160, seed=0):
    """A PNG like an editor beside a photograph."""
    chance, image = random.Random(seed), Image.new("RGB", (width, height), "#1e1f24")
    draw = ImageDraw.Draw(image)
    for top in range(10, height, 30):
        colour = chance.choice(("#d4d4d4", "#9cdcfe", "#ce9178"))
        draw.text((40, top), sentence(chance, chance.randint(4, 24)), fill=colour, font_size=22)
    photo = Image.frombytes("RGB", (width // 24, height // 16), chance.randbytes(3 * (width // 24) * (height // 16)))
    image.paste(photo.resize((width // 3, height // 2), Image.Resampling.BICUBIC), (width * 2 // 3, 0))
    encoded = io.BytesIO()
    image.save(encoded, "PNG")
    return encoded.getvalue()


def fill_history(store, projects, count, seed=0):
    """Finished exchanges over the last year, ten to a conversation, indexed."""
    chance, start = random.Random(seed), time.time() - 365 * 86_400
    same = {"branch": "main", "client": "Cursor", "process": "gone", "remote": 0, "ticket": "0"}
    same |= {"state": "delivered", "listed": 0, "for_person": 1, "listen_until": 0, "seen": 1}
    with store.write():
        for number in range(count):
            if number % 10 == 0:
                conversation, project = f"{chance.getrandbits(48):x}", chance.choice(projects)
                store.conversations.add(id=conversation, client="Cursor", project=project, branch="main")
            at = start + number * 364 * 86_400 / count
            chinese = "".join(chance.choices(_CHINESE, k=20))
            message = f"## {sentence(chance, 5)}\n\n{sentence(chance, 70)} {chinese} n{number}"
            question_id = store.db.insert(
                "questions",
                **same,
                project=project,
                agent=conversation,
                title=message[3:40],
                fingerprint=f"{chance.getrandbits(128):x}",
                asked_at=at,
                outcome="answered",
                answered_by="window",
                answered_at=at + 30,
                delivered_at=at + 30,
                reply=Reply(sentence(chance)).dump(),
            )
            files = (f"src/{chance.choice(_WORDS)}.py",) if number % 10 == 0 else ()
            store.db.insert("requests", id=question_id, details=Request("", files=files).details(), message=message)
        for project in projects:
            store.db.run("REPLACE INTO projects VALUES (?, 'Cursor', ?)", [project, start])
    store.history.update_index()
