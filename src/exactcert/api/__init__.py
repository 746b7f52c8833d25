"""The typed functions behind the commands. They check input, and name what they find."""
