"""PubMed XML by a whole parse."""

import re

from lxml import etree

from jlink_fast.formats.common.document import Document

CITATIONS = (
    "PubmedArticle/MedlineCitation | MedlineCitation | PubmedBookArticle/BookDocument | BookDocument"
    " | DeleteCitation/PMID | DeleteDocument/PMID"
)
ENGLISH_OTHERS = "OtherAbstract[not(@Language) or @Language = 'eng']"


def last_text(element, path):
    return [None, *filter(None, (each.xpath("string()").strip() for each in element.xpath(path)))][-1]


def whole_parse(data):
    documents = []
    for citation in etree.fromstring(data).xpath(CITATIONS):
        pmid = citation if citation.tag == "PMID" else citation.find("PMID")
        key = pmid.xpath("string()").strip(), int(pmid.get("Version", 1))
        if pmid is citation:
            documents.append(Document(*key, None, deleted=True))
            continue
        is_book = citation.tag == "BookDocument"
        article = citation if is_book else citation.find("Article")
        is_whole_book = is_book and article.find("ArticleTitle") is None
        text = title = article.xpath(
            f"string({'Book/BookTitle' if is_whole_book else 'ArticleTitle'})"
        ).strip()
        abstracts = [article.xpath("Abstract/AbstractText")]
        abstracts += [each.findall("AbstractText") for each in citation.xpath(ENGLISH_OTHERS)]
        filled = [each for each in abstracts if any(part.xpath("string()").strip() for part in each)]
        labels = []
        for section in filled[0] if filled else []:
            label, body = section.get("Label", "").strip(), section.xpath("string()").strip()
            text += " " if text and body else ""
            if body and label not in ("", "UNLABELLED"):
                labels.append((len(text), len(text) + len(label) + 1))
                text += f"{label}: "
            text += body
        date = f"{'Book' if is_book else 'Journal/JournalIssue'}/PubDate"
        year = re.search("[0-9]{4}", article.xpath(f"string({date}/Year | {date}/MedlineDate)"))
        dois = (
            "Article/ELocationID[@EIdType='doi'] | (. | ../PubmedData)/ArticleIdList/ArticleId[@IdType='doi']"
        )
        source = year and int(year[0]), last_text(article, "Journal/Title"), last_text(citation, dois)
        documents.append(Document(*key, text, len(title), tuple(labels), *source))
    return documents
