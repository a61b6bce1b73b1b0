// Delete with this stage's first source file.
