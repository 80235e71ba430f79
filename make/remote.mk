# The tests of S3, HDFS and web servers, which start real ones on loopback.

# Whatever a test names, it reaches neither AWS nor a machine's metadata service.
export AWS_EC2_METADATA_DISABLED := true
export AWS_ENDPOINT_URL := http://127.0.0.1:1

system/s3_test: tools/minio
system/hdfs_test: tools/hadoop

$(BUILD)/obj/tests/unit/remote_test.o: INCLUDES += $(remote_CFLAGS)
$(BUILD)/tests/remote_test: private LIBS += -lcurl -lcrypto -lxml2
$(BUILD)/tests/remote_test: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/remote/*.c))

.PHONY: check-remote
check-remote: all tools/minio tools/hadoop tools/spark | test-packages ## Replay cases on S3 and HDFS, and run Spark on S3
	$(TESTED) python3 -B -m unittest discover -s tests/remote -p release_test.py
