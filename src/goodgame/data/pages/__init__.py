"""Pictures of several characters: finding the writing, telling the characters apart, and their reading order."""
