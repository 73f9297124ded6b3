"""The method `thorough` in a project: the encoder rereads doubtful tokens in the background."""
