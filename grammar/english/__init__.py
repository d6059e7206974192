"""The rules of English. Each .lark file has its meanings in the .py file of the same name."""
