"""The reviewer and the check commands."""
