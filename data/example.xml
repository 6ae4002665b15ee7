<?xml version="1.0" encoding="utf-8"?>
<!-- Invented abstracts in PubMed's format, with made-up PMIDs. They report no real study. -->
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999901</PMID>
      <Article>
        <ArticleTitle>Acute kidney injury after cisplatin for ovarian cancer.</ArticleTitle>
        <Abstract>
          <AbstractText Label="BACKGROUND">Cisplatin can cause acute kidney injury (AKI) and hearing loss.</AbstractText>
          <AbstractText Label="RESULTS">AKI was more common in patients with hypertension, and less common in those given magnesium sulfate.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999902</PMID>
      <Article>
        <ArticleTitle>Aspirin compared with sumatriptan in migraine.</ArticleTitle>
        <Abstract>
          <AbstractText>Adults with migraine took aspirin or sumatriptan at the start of an attack. Both relieved headache and nausea. One patient had gastrointestinal bleeding.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999903</PMID>
      <Article>
        <ArticleTitle>Renal and hepatic failure after an overdose of paracetamol.</ArticleTitle>
        <Abstract>
          <AbstractText>A patient with type 2 diabetes, treated with metformin, developed lactic acidosis and jaundice. Both resolved with <i>N</i>-acetylcysteine and dialysis.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
</PubmedArticleSet>
