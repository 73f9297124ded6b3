"""`python -m duckseg.training.meanings DATA` replaces the shipped table of meanings."""

from pathlib import Path

import click

from duckseg.errors import UserError
from duckseg.meanings.table import SHIPPED
from duckseg.training.meanings.building import build


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Build the table of meanings from DATA/lexicons, DATA/gold and DATA/older/gold."""
    try:
        size = SHIPPED.write_bytes(build(data).to_bytes())
    except (UserError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Wrote {size:,} bytes to {SHIPPED}.")


if __name__ == "__main__":
    main()
