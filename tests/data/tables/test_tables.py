import calendar
import csv
import io
import json
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from qlib.data.tables import opening, read_sheet, read_table, sheets
from qlib.data.tables.periods import are_periods, in_order, periods, times_of
from qlib.data.writing import csv_bytes

TEXTS = ["Win £5, now; really", 'She said "hi"\nand left', "NA", "Café’s open"]
LABELS = ["spam", "ham", "spam", "ham"]
ROWS = [["text", "label"], *map(list, zip(TEXTS, LABELS, strict=True))]


def as_csv(rows=ROWS, separator=",", end="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue().replace("\n", end)


def as_xlsx(**named_rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in named_rows.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def as_zip(name, content):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, **columns):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **columns)

    return read


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_separators_encodings_and_line_ends(read, encoding, separator, end):
    table = read(as_csv(ROWS, separator, end).encode(encoding))
    assert (table.texts, table.labels, table.groups, table.notes) == (TEXTS, LABELS, None, [])


UNTIDY = {
    "title": "Survey, spring 2024\n\n" + as_csv(),
    "title like a header": "Feedback\n" + as_csv(),
    "padded title": as_csv([["Report", ""], ["Date:", "2024-03-04"], ["", ""], *ROWS]),
    "fenced": f"```csv\n{as_csv()}```\n",
    "sep line": "sep=;\n" + as_csv(ROWS, ";"),
    "blank rows": as_csv([[], ROWS[0], ["", " "], *ROWS[1:], [], [""]]),
    "blank columns": as_csv([["", *row, "", ""] for row in ROWS]),
    "case and spaces": as_csv([[" TEXT ", "Label "], *([t + " ", f" {c.title()}\xa0"] for t, c in ROWS[1:])]),
    "other names": as_csv([["reviewText", "true_label"], *ROWS[1:]]),
    "index column": as_csv([[i or "", *row] for i, row in enumerate(ROWS)]),
    "decomposed accent": as_csv().replace("é", "e\u0301"),
    "JSON Lines": "".join(json.dumps({"text": text, "label": label}) + "\r\n\n" for text, label in ROWS[1:]),
    "xlsx": as_xlsx(data=ROWS),
    "xlsx with a title": as_xlsx(data=[["Survey"], [], *([None, *row] for row in ROWS)]),
}


@pytest.mark.parametrize("form", UNTIDY)
@pytest.mark.filterwarnings("ignore:1 row left out above")
def test_untidy_files_read_as_the_clean_one(read, form):
    table = read(UNTIDY[form])
    assert (table.texts, table.labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_script(read, encoding):
    table = read(
        "文本,类别\n今天天气很好,好\nПривет мир,Плохо\nمرحبا 👋,好\n".encode(encoding),
        text="文本",
        label="类别",
    )
    assert (table.texts, table.labels) == (["今天天气很好", "Привет мир", "مرحبا 👋"], ["好", "плохо", "好"])


def test_one_column_keeps_its_commas(read):
    table = read('text\nHello, world\nYes, please\n"One, two"\n')
    assert (table.texts, table.labels) == (["Hello, world", "Yes, please", "One, two"], None)


def test_dates_and_ids_are_not_taken_for_labels(read):
    table = read("id,when,text\n1,2024-01-05,a b\n2,2024-01-05,c d\n", group=" WHEN")
    assert (table.labels, table.groups) == (None, ["2024-01-05", "2024-01-05"])


def test_a_row_of_customary_words_is_not_taken_for_the_header(read):
    rows = [
        ["I love this", "praise"],
        ["wrong category", "feedback"],
        ["so good", "praise"],
        ["ok", "praise"],
    ]
    table = read_sheet(as_csv([["utterance", "kind"], *rows]).encode()).table("utterance", "kind")
    assert list(map(list, zip(table.texts, table.labels, strict=True))) == rows


@pytest.mark.parametrize(
    "content",
    [
        as_csv([["Umfrage", "2024"], ["Antwort", "Spam"], *ROWS[1:]], ";"),
        as_csv([["Antwort"], ["ANTWORT", "Spam"], *ROWS[1:]]),
        as_xlsx(other=[["text", "label"], ["a", "b"]], data=[["Antwort", "Spam"], *ROWS[1:]]),
    ],
    ids=["a title as wide as the table", "a title with a column's name", "another sheet"],
)
@pytest.mark.filterwarnings("ignore:Only the sheet", "ignore:1 row left out above")
def test_the_columns_asked_for_mark_the_header(read, content):
    table = read(content, text="Antwort", label="spam")
    assert (table.texts, table.labels) == (TEXTS, LABELS)


def test_rows_left_out_are_reported(read):
    with pytest.warns(UserWarning) as caught:
        table = read("text,label,g\na,1,x\nb,,y\n,0,z\nc,0.0,w\nd, ,v\n", group="g")
    assert (table.texts, table.labels, table.groups) == (["a", "c"], ["1", "0"], ["x", "w"])
    assert table.unlabelled == ["b", "d"]
    assert table.notes == [str(warning.message) for warning in caught]
    assert table.notes == [
        "1 row left out for having no text (line 4).",
    ]


DOUBTFUL = {
    "repeating the header": ("text,label\na,x\ntext,label\nb,y\n", ["a", "b"]),
    "as a total": ("text,label\na,1\nb,0\nTotal,1\n", ["a", "b"]),
    "fewer cells": ("text,label,n\na,x,1\nb,y\nc,y,2\n", ["a", "b", "c"]),
    "may have shifted": ("label,text,,\nx,a,b,\ny,c,,\n", ["a", "c"]),
    "swallowed": ('text,label\na,x\n"b,y\nc 5",y\n', ["a", "b,y\nc 5"]),
    "stray quote": ('label,text\nx,a\ny,"b\nx,c 5"\n', ["a", "b\nx,c 5"]),
    "do not pair up": ('label\ttext\nx\t"Hi" he said\ny\t"b\n', ['"Hi" he said', '"b']),
    "class of its own: 'x' .1., 'na'": ("text,label\na,x\nb,NA\n", ["a", "b"]),
    "1 row left out above": ("Survey,2024\n\nmessage,v2\na b,x\nc d,y\ne f,x\n", ["a b", "c d", "e f"]),
    "Only the sheet 'data'": (as_xlsx(cover=[["About"], ["Ours"]], data=ROWS), TEXTS),
}


@pytest.mark.parametrize("note", DOUBTFUL)
def test_doubtful_files_get_a_note(read, note):
    content, texts = DOUBTFUL[note]
    with pytest.warns(UserWarning, match=note):
        assert read(content).texts == texts


REFUSED = {
    "it is empty": b"\xef\xbb\xbf \n,,\n",
    "is empty. Give": b"",
    "no rows": "text,label\n",
    "only one class, 'spam'": "text,label\na,Spam\nb,spam \n",
    "line 3 has a quote": 'text,label\na,x\n"b,y\nc,x\n',
    "line 2 has a quote": 'text,label\n"a,x\n"b",y\n',
    "line 3 has 3 cells": "text,label\na,x\nb, c,y\nd,y\n",
    "line 2 has 3 cells": "id,text\n1,a, b\n2,c, d\n3,e, f\n",
    "text= one of 'message', 'review'": "message,review\na b,c d\n",
    r"text \(1\)', 'Text \(2\)": "text,Text\na,b\n",
    "text= one of 'v1', 'v2'": as_csv([["v1", "v2"], *ROWS[1:]]),
    "'ham', 'see you'.*add a header row": "ham\tsee you\nspam\twin now\nham\tat noon\n",
    "'spam', 'win now'.*add a header row": "spam\twin now\nham\tsee you\nspam\ta prize\n",
    "label= one of": "text,class,category\na,x,p\nb,y,q\n",
    "binary": bytes(range(256)) * 4,
    "old .xls": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500),
    "not an xlsx": as_zip("a.csv", "text\na"),
    "damaged": as_xlsx(data=ROWS)[:900],
    "a PDF": b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256)),
    "a picture": b"\x89PNG\r\n" + bytes(range(256)),
    "JSON": '[{"text": "a", "label": "x"}]',
    "line 2 is not a whole JSON": '{"text": "a"}\n{"text": "b"\n',
    "not in UTF-8": "text,label\nПривет мир,x\n".encode("cp1251"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_files_are_refused_by_name(read, message):
    with pytest.raises(ValueError, match=f"mine.csv.*{message}"):
        read(REFUSED[message])


def test_bad_paths_and_columns(read, tmp_path):
    with pytest.raises(ValueError, match="no such file"):
        read_sheet(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="folder"):
        read_sheet(tmp_path)
    with pytest.raises(ValueError, match=r"no column 'body'.*of 'text', 'label'"):
        read(as_csv(), text="body")
    with pytest.raises(ValueError, match="both text and label"):
        read(as_csv(), text="text", label="Text")


def test_two_steps_on_an_upload():
    rows = [["Date", "Message", "Class"], [datetime(2024, 3, 4, 9), "a", True], [None, 7, False], [None, "c"]]
    sheet = read_sheet(memoryview(as_xlsx(data=rows)), "upload.xlsx")
    assert [sheet.guess(role) for role in ("group", "text", "label")] == sheet.columns == rows[0]
    table = sheet.table("Message", "Class", "Date")
    assert (table.texts, table.labels, table.unlabelled) == (["a", "7"], ["true", "false"], ["c"])
    assert periods(table.groups, "day") == ["2024-03-04", "(blank)"]
    table = sheet.table("Message")
    assert (table.texts, table.labels, table.notes) == (["a", "7", "c"], None, [])


def test_a_very_long_text(read):
    long = "word, " * 300_000 + "end"
    assert read(as_csv([ROWS[0], [long, "x"], ["b", "y"]])).texts == [long, "b"]


def test_100_000_documents(read):
    table = read("text,label\n" + "".join(f"story {i},{i % 2}\n" for i in range(100_000)))
    assert (len(table.texts), table.texts[-1], table.labels.count("1")) == (100_000, "story 99999", 50_000)


@pytest.mark.parametrize("content", [as_csv(), as_xlsx(data=ROWS)], ids=["csv", "xlsx"])
@pytest.mark.parametrize(
    ("module", "limit", "value", "unit"),
    [
        (opening, "MAX_BYTES", 50, "bytes"),
        (sheets, "MAX_ROWS", 3, "rows"),
        (sheets, "MAX_COLUMNS", 1, "columns"),
        (sheets, "MAX_CELLS", 9, "cells"),
    ],
)
def test_limits(read, monkeypatch, content, module, limit, value, unit):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(ValueError, match=f"limit of {value} {unit}"):
        read(content)


def test_a_workbook_that_unpacks_too_far(read, monkeypatch):
    with pytest.raises(ValueError, match="3,000,000 XML elements"):
        read(as_zip("xl/worksheets/sheet1.xml", b"<c/>" * 3_000_001))
    monkeypatch.setattr(sheets, "MAX_BYTES", 100_000)
    with pytest.raises(ValueError, match="100,000 bytes once unpacked"):
        read(as_xlsx(data=[["text"], *[["a" * 30_000 + str(i)] for i in range(4)]]))


@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-04", "2024-12-30"],
        ["2024-03-04T23:30:00.5-05:00", "2024/12/30 00:00:00"],
        ["20240304", "2024-12-30T01:00Z"],
        ["04/03/2024", "30/12/2024 14:05"],
        ["3/4/24 2:05 PM", "12/30/24"],
        ["4.3.2024", "30.12.24"],
        ["March 4th, 2024", "30-Dec-24"],
        ["Mon, 04 Mar 2024 10:00:00 GMT", "Mon Dec 30 10:00:00 +0000 2024"],
        [
            "Mon Mar 04 2024 15:29:24 GMT-0400 (EDT)",
            "Mon Dec 30 2024 23:59:00 GMT+0100 (Central European Time)",
        ],
        ["2024-03-04T10:15:30+01:00[Europe/Paris]", "2024-12-30 10:00:00 America/New_York"],
        ["Monday, March 4, 2024 at 2:05 PM", "2024/12/30 2:05:09 PM GMT+1"],
        ["Mon Mar  4 10:00:00 CEST 2024", "Monday 30th of December 2024"],
        ["Mon 04/03/2024", "Mon 30/12/2024"],
        ["04/Mar/2024:09:05:00 +0000", "20241230T090500"],
        ["04-Mar-24", "2024-Dec-30"],
        ["4. 3. 2024", "30. 12. 2024"],
        ["04-03-2024 11.35", "30.12.2024 9.05.59"],
        ["2024-03-04 11.35", "2024-12-30T23.59.01"],
    ],
)
def test_dates(values):
    assert periods(values, "day") == ["2024-03-04", "2024-12-30"]
    assert periods(values, "week") == ["2024-W10", "2025-W01"]
    assert periods(values) == ["2024-03", "2024-12"]
    assert periods(values, "year") == ["2024", "2024"]


def test_dates_that_need_no_settling():
    assert periods(["03.04.2024", " "]) == ["2024-04", "(blank)"]
    assert periods(["03.2024", "2024.04"]) == ["2024-03", "2024-04"]
    assert periods(["03/04/2024"], "year") == ["2024"]
    assert periods(["Sept 2024", "2024-10", "11/2024"]) == ["2024-09", "2024-10", "2024-11"]


@pytest.mark.parametrize(
    ("values", "by", "message"),
    [
        (["01/01/2024", "03/04/2024"], "month", "'03/04/2024' is ambiguous.*year-month-day"),
        (["24-03-04"], "month", "ambiguous"),
        (["13/04/2024", "04/13/2024"], "month", "'04/13/2024' has day and month in another order"),
        (["2024-03-04", "soon"], "month", "'soon' is not one"),
        (["2024-03-04", "2024-02-30"], "month", "'2024-02-30' is not one"),
        (["14 mai 2019", "2 juin 2019"], "month", "looks like a date.*year-month-day"),
        (["2019年5月14日"], "month", "looks like a date"),
        (["1557862164", "1557862999000"], "month", "looks like a date"),
        (["March 2024"], "week", "could be 2024-W09 or 2024-W13"),
        (["2024-03-04"], "decade", "day, week, month, year"),
    ],
)
def test_bad_dates(values, by, message):
    with pytest.raises(ValueError, match=message):
        periods(values, by)


def test_other_groups():
    assert periods([" North", "north ", "", "1.2.10", "May"]) == [
        "North",
        "North",
        "(blank)",
        "1.2.10",
        "May",
    ]


def test_csv_text_keeps_formulas_as_text():
    text = csv_bytes([["=1+1", " @a", "-1+2", "+x"], ["<b>", 'a,"b"', -0.5, "-1"]]).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["'=1+1", "' @a", "'-1+2", "'+x"],
        ["<b>", 'a,"b"', "-0.5", "-1"],
    ]


@pytest.mark.parametrize(
    "content",
    [
        "label\nspam\nham\nspam\n",
        "date\n2024-01-05\n2024-01-06\n",
        "Ticket ID\n1001\n1002\n",
        "ticket,label\nT-1001,a\nT-1002,b\nT-1003,a\n",
        "sender,label\nann@example.org,a\nbob@example.org,b\ncy@example.org,a\n",
        "weight\n1.5\n2.25\n3e-2\n",
    ],
)
def test_a_file_that_lost_its_text_column_is_refused(tmp_path, content):
    (path := tmp_path / "lone.csv").write_text(content)
    with pytest.raises(ValueError, match="cannot tell the text column"):
        read_table(path)


ANSWERS = [["2024-03-04 10:00", "12", *row] for row in ROWS[1:]]
SURVEY = ["StartDate", "Duration", "Q1", "Q2"]
QUESTIONS = ["Start Date", "Duration (in seconds)", "What did you think?", "Was it spam?"]
IMPORT_IDS = [
    '{"ImportId":"startDate"}',
    '{"ImportId":"duration"}',
    '{"ImportId":"QID1"}',
    '{"ImportId":"QID2"}',
]


@pytest.mark.parametrize("save", [as_csv, lambda rows: as_xlsx(data=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize(
    "extra",
    [[QUESTIONS, IMPORT_IDS], [QUESTIONS], [IMPORT_IDS], [["", "", "Open-Ended Response", "Response"]]],
)
def test_a_surveys_extra_headers_are_left_out_with_a_note(read, extra, save):
    with pytest.warns(UserWarning, match=f"{len(extra)} rows? left out for describing the columns"):
        table = read(save([SURVEY, *extra, *ANSWERS]), text="Q1", label="Q2")
    assert (table.texts, table.labels) == (TEXTS, LABELS)
    assert read_sheet(as_csv([SURVEY, *extra, *ANSWERS]).encode()).columns == SURVEY


def test_a_first_document_that_asks_a_question_is_kept(read):
    rows = [["date", "text"], ["unknown", "Where is it?"], *(["2024-03-04", text] for text in TEXTS)]
    assert read(as_csv(rows)).texts == ["Where is it?", *TEXTS]


@pytest.mark.parametrize(
    "text",
    [
        "Très déçu : le colis n’est pas arrivé, ça coûte 12 € à Noël",
        "Grüße aus Köln – die Lieferung war „spät“, äußerst ärgerlich",
        "¿Dónde está mi pedido? ¡Llegó dañado!",
    ],
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le"])
def test_western_accents_survive(read, text, encoding):
    assert read(as_csv([ROWS[0], [text, "x"], ["b", "y"]]).encode(encoding)).texts == [text, "b"]


@pytest.mark.parametrize(
    "names",
    [
        ["Nov-23", "Dec-23", "Jan-24", "Feb-24", "Apr-24"],
        ["Dec 23", "Jan 24"],
        ["11/23", "12/23", "01/24"],
        ["202311", "202312", "202401"],
        ["1", "2", "10", "14", "(blank)"],
        ["February", "March", "April", "June", "Sept"],
        ["Mon", "Tue", "Friday"],
        ["Q3 2023", "Q4 2023", "Q1 2024"],
        ["2023-Q4", "2024-Q1"],
        ["2023-11", "2023-12", "2024-10"],
        ["Week 2", "Week 10"],
        ["Day 1", "Day 3", "Day 10"],
        ["Month 0", "Month 6", "Month 12"],
        ["2023/24", "2024/25"],
        ["0.25", "0.5", "1.50"],
    ],
)
def test_periods_come_in_calendar_order(names):
    cells = [name.replace("(blank)", "") for name in sorted(names)]
    assert in_order(periods(cells)) == names
    assert are_periods(names, "period")


@pytest.mark.parametrize(
    "names",
    [
        ["2023-11", "2023-12", "2024-03"],
        ["Nov-23", "Dec-23", "Mar-24"],
        ["2023-12-18", "2023-12-25", "2024-01-15"],
        ["2023-W51", "2023-W52", "2024-W03"],
        ["Q3 2023", "Q4 2023", "Q3 2024"],
        ["Week 11", "Week 12", "Week 15"],
        ["202311", "202312", "202403"],
        ["202351", "202352", "202403"],
        ["January", "February", "May"],
        ["2019", "2020", "2023"],
    ],
)
def test_two_missing_periods_leave_a_gap(names):
    step, gap = np.diff(times_of(names))
    assert gap / step == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize(
    "names",
    [
        ["Oct", "Nov", "Dec", "Jan", "Feb"],
        ["Nov", "Feb", "Mar"],
        list(calendar.month_name[1:]),
        ["Week 51", "Week 52", "Week 1"],
        ["51", "52", "1"],
        ["Q4", "Q1"],
        ["Jan-21", "Jul-21", "Jan-23"],
        ["Dec 28", "Jan 4"],
    ],
)
def test_periods_whose_order_depends_on_the_year_get_no_trend(names):
    with pytest.warns(UserWarning, match="year in four digits"):
        assert not are_periods(names, "week" if names[0] == "51" else "period")


def test_other_groups_come_in_alphabetical_order():
    assert in_order(["West", "(blank)", "east", "May", "West"]) == ["east", "May", "West", "(blank)"]


def test_names_with_digits_are_no_periods():
    for names in (
        ["east", "May"],
        ["gpt-4o", "gpt-5"],
        ["Store 2", "Store 12"],
        ["1", "2"],
        ["v1.2", "v1.3"],
    ):
        assert not are_periods(names, "system") and in_order(names[::-1]) == names
    for names in (
        ["2024-03", "2024-04"],
        ["2024-W10"],
        ["202312", "202401"],
        ["Jan-24", "Feb-24"],
        ["Q1 2024"],
        ["Week 2"],
        ["Mon"],
    ):
        assert are_periods(names, "batch")


@pytest.mark.parametrize(
    ("header", "cells", "asks"),
    [
        ("text,topic,ground_truth", "{text},{a},{b}", "label= one of 'topic', 'ground_truth'"),
        ("text,label,human", "{text},{a},{b}", "label= one of 'label', 'human'"),
        ("text,x_sentiment,x_gold", "{text},{a},", "label= one of 'x_sentiment', 'x_gold'"),
        ("Why?,Any other comment,label", "{text},no,{a}", "text= one of 'Why.', 'Any other comment'"),
        ("Why?,Comment,label", "{text},no,{a}", "text= one of 'Why.', 'Comment'"),
    ],
)
def test_where_two_columns_fit_she_is_asked(read, header, cells, asks):
    rows = [cells.format(text=f"answer number {n}", a=n % 3, b=n % 2) for n in range(30)]
    with pytest.raises(ValueError, match=asks):
        read("\n".join([header, *rows]))


def test_rows_with_no_verdict_stay_and_rows_with_no_label_keep_their_groups():
    rows = "id,system,judge,human\n1,a,pass,Pass.\n1,b,,fail\n2,a,pass,1\n2,b,pass,pass\n3,a,,\n3,b,pass,\n"
    table = read_sheet(rows.encode()).table("judge", "human", group="system", cluster="id")
    assert (table.texts, table.labels) == (["pass", "", "pass", "pass"], ["pass", "fail", "pass", "pass"])
    assert (table.groups, table.clusters) == (list("abab"), list("1122"))
    assert (table.unlabelled, table.unlabelled_groups) == (["", "pass"], ["a", "b"])
    assert table.unlabelled_in("b") == (["pass"], ["3"])
    with pytest.raises(ValueError, match="groups are 'a', 'b'"):
        table.unlabelled_in("c")


def test_json_lines_with_inner_objects_lists_and_missing_keys():
    lines = b'{"text":"a","scores":{"judge":0.5},"label":null}\n{"label":["x","y"],"text":"b","ok":true}'
    sheet = read_sheet(lines)
    assert sheet.columns == ["text", "scores.judge", "label", "ok"]
    assert list(map(sheet.cells, sheet.columns)) == [["a", "b"], ["0.5", ""], ["", "x, y"], ["", "True"]]
    assert sheet.lines == [1, 2]


@pytest.mark.parametrize("first", ["respondent,verbatim", "who,verbatim"])
def test_codes_that_are_numbered_are_column_names(read, first):
    who = "{n}" if "respondent" in first else "person {n}"
    rows = [f"{who.format(n=n)},answer number {n},{n % 2},{n // 2 % 2},0" for n in range(20)]
    table = read("\n".join([f"{first},1,2,3", *rows]), text="verbatim", label=2)
    assert table.labels == ["0", "0", "1", "1"] * 5
    assert read_sheet("\n".join([f"{first},1,2,3", *rows]).encode()).columns[1:] == [
        "verbatim",
        "1",
        "2",
        "3",
    ]


@pytest.mark.parametrize("odd", ["999", "negtive", "food#cost"])
def test_a_third_label_is_asked_about_until_she_answers(read, odd):
    content = as_csv([*ROWS, ["one more", odd]])
    with pytest.warns(UserWarning, match=f"'spam' .2., 'ham' .2., '{odd}' .1.*no_label="):
        read(content)
    assert read(content, no_label=[]).labels == [*LABELS, odd]
    table = read(content, no_label=[999 if odd == "999" else odd.upper()])
    assert (table.labels, table.unlabelled) == (LABELS, ["one more"])


def test_na_on_most_rows_means_no_label(read):
    assert read(as_csv([*ROWS, *[["one more", "NA"]] * 5])).labels == LABELS


def test_a_constant_column_is_no_group():
    assert read_sheet(b"model,region,text\nalpha,north,a\nalpha,south,b\n").guess("group") == "region"
