from install.editing import files


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def snapshot(folder):
    """Every file and folder but Handraise's own."""
    found = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] != "handraise")
    return {path: path.is_file() and path.read_bytes() for path in found}


def entry_in(path, table="mcpServers"):
    return files.data_in(path)[table]["handraise"]
