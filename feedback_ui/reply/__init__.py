"""Writing a reply: options, text, comments, images, quick replies."""
