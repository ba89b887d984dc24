import time


def until(condition, seconds=20.0, pause=0.01):
    """The first true value of `condition()`, for states of other processes that send no event."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            code = condition.__code__ if hasattr(condition, "__code__") else None
            raise TimeoutError(
                f"not true within {seconds} s: {f'{code.co_filename}:{code.co_firstlineno}' if code else condition}"
            )
        time.sleep(pause)
    return value
