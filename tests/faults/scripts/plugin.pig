REGISTER piggybank.jar;
DEFINE Excel CSVExcelStorage(',', 'YES_MULTILINE');
table = LOAD '../in/table.csv' USING Excel AS (name:chararray, note:chararray);
STORE table INTO 'csv' USING Excel;
STORE table INTO 'routed' USING MultiStorage('routed', '0');
