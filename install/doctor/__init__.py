"""Finding what keeps a question from reaching the person, and naming the fix."""
