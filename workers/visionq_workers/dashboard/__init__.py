"""`visionq web`: rq-dashboard's lists, fed from the ledger, and a page of our own for each job."""
