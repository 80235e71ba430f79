-- One round of PageRank. `change` says how far the ranks moved.
%default damping 0.85

pages   = LOAD '$before' AS (page:chararray, links:{(target:chararray)}, rank:double);
votes   = FOREACH pages GENERATE FLATTEN(links) AS page, rank / COUNT(links) AS share;
both    = COGROUP pages BY page INNER, votes BY page;
moved   = FOREACH both GENERATE FLATTEN(pages),
              1 - $damping + $damping * (IsEmpty(votes) ? 0.0 : SUM(votes.share)) AS fresh;
ranks   = FOREACH moved GENERATE page AS page, links AS links, fresh AS rank;
steps   = FOREACH moved GENERATE ABS(fresh - rank) AS step;
change  = FOREACH (GROUP steps ALL) GENERATE MAX(steps.step);

STORE ranks INTO '$after/ranks';
STORE change INTO '$after/change';
