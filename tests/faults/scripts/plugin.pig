REGISTER piggybank.jar;
DEFINE Excel CSVExcelStorage(',', 'YES_MULTILINE');
table = LOAD '../in/table.csv' USING Excel AS (name:chararray, note:chararray);
STORE table INTO 'csv' USING Excel;
STORE (FOREACH table GENERATE $0, REPLACE($1, '\n', ' ')) INTO 'routed' USING MultiStorage('routed', '0');
