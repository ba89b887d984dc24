"""What is read from a project's git repository."""

import subprocess

from inbox import projects


def test_the_branch_is_found_in_a_subfolder_and_a_worktree(project, tmp_path):
    def git(*arguments):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@b.example", *arguments], cwd=project, check=True
        )

    git("init", "-qb", "fix/税"), git("commit", "-qm", "a", "--allow-empty")
    git("worktree", "add", "-qb", "other", tmp_path / "tree")
    assert projects.checkout(str(project / "src")) == ("fix/税", "")
    assert projects.checkout(str(tmp_path / "tree")) == ("other", str(project))
