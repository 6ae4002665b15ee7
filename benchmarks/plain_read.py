"""The least that a Python program does with a PubMed file: read its titles and abstracts."""

import gzip
import sys

from lxml import etree

if __name__ == "__main__":
    characters = 0
    with gzip.open(sys.argv[1]) as stream:
        for _, article in etree.iterparse(stream, tag="PubmedArticle"):
            for path in ("ArticleTitle", "Abstract/AbstractText"):
                for element in article.iterfind(f"MedlineCitation/Article/{path}"):
                    characters += len("".join(element.itertext()))
            article.clear()
    print(characters)
