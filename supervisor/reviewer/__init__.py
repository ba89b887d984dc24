"""The reviewer: its evidence, the ways to reach it, and its verdict."""
