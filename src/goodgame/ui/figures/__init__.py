"""The views as figures of their own. They are painted in a process of their own, by the code that paints the window."""
