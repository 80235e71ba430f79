# Brings the reports for the newest day up to date. `make date=YYYY-MM-DD` picks another.

date := $(notdir $(lastword $(sort $(wildcard data/logins/*))))
inputs := $(wildcard data/logins/*/* tutorial/reports/*.pig)

.PHONY: reports
reports: $(foreach period,day week month,out/users/$(period)/$(date)/_SUCCESS)

out/users/%/$(date)/_SUCCESS: $(inputs)
	trotter --overwrite -p date=$(date) -p period=$* tutorial/reports/users.pig
