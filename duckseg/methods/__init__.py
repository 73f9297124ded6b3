"""The methods that give each candidate a probability, a folder for each family."""
