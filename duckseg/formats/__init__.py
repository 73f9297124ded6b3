"""Files in and out. No Flask, no SQL.

`reading` and `writing` are the ways in. They hand each file to its module in `filetypes`, and `common` holds
what those modules share. `spreadsheet` and `effect_tables` write tables of figures.
"""
