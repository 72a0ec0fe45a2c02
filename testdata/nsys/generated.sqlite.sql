CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds (value) VALUES ('cudaLaunchKernel_v7000'), ('gemm(float*)'), ('main'), ('/opt/demo/solver'), ('cudaMemcpyAsync_v3020'), ('cudaDeviceSynchronize_v3020');
CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 AS utcEpochNs;
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, endGlobalTid, textId);
INSERT INTO NVTX_EVENTS VALUES (10, 400, 59, 'ProfilerStep#1', 281475144482826, NULL, NULL), (15, 30, 59, 'aten::mm, seq = 4, op_id = 31, sizes = [[8, 2], [2, 4]]', 281475144482826, NULL, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, callchainId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (20, 22, 0, 281475144482826, 1, 1, 1), (40, 45, 0, 281475144482826, 2, 5, NULL), (50, 300, 0, 281475144482826, 3, 6, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 150 AS start, 190 AS end, 0 AS deviceId, 7 AS streamId, 1 AS correlationId, 281475144482816 AS globalPid, 2 AS demangledName,
	8 AS gridX, 2 AS gridY, 1 AS gridZ, 128 AS blockX, 1 AS blockY, 1 AS blockZ, 40 AS registersPerThread, 1000 AS staticSharedMemory, 24 AS dynamicSharedMemory;
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 200 AS start, 290 AS end, 0 AS deviceId, 7 AS streamId, 2 AS correlationId, 281475144482816 AS globalPid, 4096 AS bytes, 1 AS copyKind;
CREATE TABLE CUDA_CALLCHAINS (id, symbol, module, unresolved, stackDepth);
INSERT INTO CUDA_CALLCHAINS VALUES (1, 1, 4, NULL, 0), (1, 3, 4, NULL, 1);
CREATE TABLE SAMPLING_CALLCHAINS AS SELECT 1 AS id, 3 AS symbol, 4 AS module, NULL AS unresolved, 0 AS stackDepth;
CREATE TABLE COMPOSITE_EVENTS AS SELECT 1 AS id, 35 AS start, 281475144482826 AS globalTid, 1 AS cpuCycles;
