"""Tables with a token a row, which people edit in a spreadsheet and send back."""
