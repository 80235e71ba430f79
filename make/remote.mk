# The tests of S3, HDFS and web servers, which start real ones on loopback.

# Whatever a test names, it reaches neither AWS nor a machine's metadata service.
export AWS_EC2_METADATA_DISABLED := true
export AWS_ENDPOINT_URL := http://127.0.0.1:1

system/s3_test: tools/minio
system/hdfs_test: tools/hadoop

$(BUILD)/obj/tests/unit/remote_test.o: INCLUDES += $(remote_CFLAGS)
$(BUILD)/tests/remote_test: private LIBS += -lcurl -lcrypto -lxml2
$(BUILD)/tests/remote_test: $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard udf/remote/*.c))
