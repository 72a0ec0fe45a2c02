CREATE TABLE HIP ("BeginNs", "EndNs", pid, tid, Name, "Index", __section);
INSERT INTO HIP VALUES (110, 130, 10, 11, 'hipMemcpyAsync', 0, 2), (140, 145, 10, 11, 'hipLaunchKernel', 1, 2);
CREATE TABLE rocTX ("BeginNs", "EndNs", pid, tid, Name, "Index", __section);
INSERT INTO rocTX VALUES (150, 151, 10, 11, 'launched', 0, 0), (100, 200, 10, 11, 'solve', 1, 0);
CREATE TABLE OPS ("BeginNs", "EndNs", "dev-id", "stream-id", Name, pid, "Index", __section);
INSERT INTO OPS VALUES (301, 370, 2, 5, 'saxpy(float*, int)', 10, 1, 6), (380, 390, 2, 5, '"<barrier packet>"', 10, 1, 6);
CREATE TABLE COPY ("BeginNs", "EndNs", "dev-id", "stream-id", Name, pid, "Index", Data, __section);
INSERT INTO COPY VALUES (250, 290, 2, 5, 'CopyHostToDevice', 10, 0, '250,290,Size=4096,Async=1', 1);
