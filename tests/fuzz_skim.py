"""Plain PubMed records, whole and damaged, through the skimming kernel and through lxml."""

import pyarrow as pa
from twins.pubmed import whole_parse

from jlink_fast.formats.common.document import Document
from jlink_fast.formats.documents.citations import read_citations

MATHML = (
    '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML" a="1"><mml:mi>x</mml:mi><mml:b/></mml:math>'
)
WORDS = [
    *(
        "word ",
        " ",
        "\n\t",
        "é",
        "€",
        "𝛽",
        "\xa0",
        "\u3000",
        "\u3001",
        "\x7f",
        "\ufffd",
        "a>b",
        "]]",
        "'\"",
        "/>",
        "<?nihms ?>",
    ),
    *("&lt;", "&gt;", "&amp;amp;", "&quot;", "&apos;", "&#x1D6fd;", "&#13;", "&#0065;", "<i>x</i>", "<br />"),
    *(MATHML, '<AbstractText Label="NO">inner</AbstractText>', "<PMID>7</PMID>"),
]
ID_TYPES = ["doi", "pii"]
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\1\t\n\r \"#&'-/0:;<=>?]x\x80\xbf\xc0\xc3\xe0\xf4\xff"),
    *(
        b"&#0;",
        b"&#2;",
        b"&#xD800;",
        b"&#xFFFE;",
        b"&#x110000;",
        b"&#X41;",
        b"&#;",
        b"&#99999999999999999999;",
    ),
    *(b"&nbsp;", b"\xc1\x81", b"\xe0\x9f\xbf", b"\xed\xa0\x80", b"\xef\xbf\xbf", b"\xf4\x90\x80\x80", b"]]>"),
    *(b"<mml:mi/>", b"<m:a/>", b"<?xml ?>", b"<!--a-->", b"<![CDATA[<]]>", b"</PubmedArticle>", b"<a>" * 70),
    *(
        b'<a b="1" b="2"/>',
        b'<a b="1"c="2"/>',
        b'<a xmlns="b c"/>',
        b"<a b/>",
        b"<1/>",
        b"<a/ >",
        b' Label="A"',
    ),
    b"<a%s/>" % b"".join(b' a%d=""' % number for number in range(20)),
]


def plain_record(pick):
    def text():
        return "".join(pick.choices(WORDS, k=pick.randrange(4))).replace("]]", "]] ")

    labels = pick.choices(["", ' Label=""', ' a="b" Label=" A&amp;B&#10;é> "', ' Label="UNLABELLED"'], k=2)
    sections = "".join(f"<AbstractText{label}>{text()}</AbstractText>\n" for label in labels)
    date = pick.choice(["<Year>1999</Year>", "<MedlineDate>Winter 2001-2002</MedlineDate>", "<Year/>"])
    parts = [
        f"<ArticleTitle>{text()}</ArticleTitle>",
        f"<Abstract>{sections}</Abstract>",
        f"<Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue><Title>{text()}</Title></Journal>",
        f'<ELocationID EIdType="{pick.choice(ID_TYPES)}" ValidYN="Y">{text()}</ELocationID>',
        "<ArticleDate><Year>1066</Year></ArticleDate>",
    ]
    version = pick.choice(["", ' Version="2"'])
    languages = pick.choices(["", ' Language="eng"', ' Type="a" Language="fre"'], k=pick.randrange(3))
    others = "".join(
        f'<OtherAbstract{each}><AbstractText Label="B">{text()}</AbstractText></OtherAbstract>'
        for each in languages
    )
    ids = f'<ArticleIdList><ArticleId IdType="{pick.choice(ID_TYPES)}">{text()}</ArticleId></ArticleIdList>'
    data = pick.choice(["", ids, f"<ReferenceList><Reference>{ids}</Reference></ReferenceList>"])
    return (
        f"\n<PubmedArticle><MedlineCitation><PMID{version}>{pick.randrange(99)}</PMID>"
        f"<Article>{''.join(pick.sample(parts, pick.randrange(6)))}</Article>"
        f"{others}</MedlineCitation>{data and f'<PubmedData>{data}</PubmedData>'}</PubmedArticle>"
    ).encode()


def one_by_one(records):
    """The records, with each batch as its documents."""
    singles = []
    for record in records:
        for row in record.to_pylist() if isinstance(record, pa.RecordBatch) else ():
            singles.append(
                Document(**row | {"labels": tuple(tuple(each.values()) for each in row["labels"])})
            )
        singles += [] if isinstance(record, pa.RecordBatch) else [record]
    return singles


def skimmed(data):
    """The bytes that the kernel takes, which lxml must accept and read alike."""
    size, batch = read_citations(data)
    batch.validate(full=True)
    assert one_by_one([batch]) == whole_parse(b"<_>%s</_>" % data[:size]), data
    return size


def count_accepted(pick, rounds):
    accepted = 0
    for _ in range(rounds):
        data = bytearray(plain_record(pick))
        assert skimmed(bytes(data)) == len(data), data
        assert skimmed(bytes(data[: pick.randrange(len(data))])) == 0
        at = pick.choice([pick.randrange(len(data)), data.index(b">", pick.randrange(len(data))) + 1])
        data[at : at + pick.choice([0, 0, 1])] = pick.choice([b"", *SPLINTERS])
        accepted += skimmed(bytes(data)) > 0
    return accepted
