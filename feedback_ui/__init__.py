"""The Qt process: the window, capture and annotation, the settings dialog."""
