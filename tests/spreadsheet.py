"""What a user does to a file in her spreadsheet."""

import csv


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def fill_in(path, truth):
    """Label the rows that the kit drew, and sort the file back by its ids, which index `truth`."""
    header, *rows = rows_of(path)
    at = header.index("id")
    for row in rows:
        if row[0]:
            row[1] = int(truth[int(row[at])])
    return write(path, [header, *sorted(rows, key=lambda row: int(row[at]))])
