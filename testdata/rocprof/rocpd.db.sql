CREATE TABLE rocpd_string_0a_1b (id INTEGER PRIMARY KEY, string);
INSERT INTO rocpd_string_0a_1b (string) VALUES ('HIP_RUNTIME_API_EXT'), ('MARKER_CORE_RANGE_API'), ('hipMemcpyAsync'), ('hipLaunchKernel'), ('roctxThreadRangeA'), ('MEMORY_COPY_HOST_TO_DEVICE');
CREATE TABLE rocpd_info_node_0a_1b AS SELECT 9 AS id, 'node1' AS hostname;
CREATE TABLE rocpd_info_process_0a_1b AS SELECT 1 AS id, 9 AS nid, 10 AS pid, './app private' AS command, 'private' AS environment;
CREATE TABLE rocpd_info_thread_0a_1b AS SELECT 1 AS id, 1 AS pid, 11 AS tid;
CREATE TABLE rocpd_info_agent_0a_1b AS SELECT 7 AS id, 2 AS absolute_index, 'GPU' AS type, 'gfx942' AS name, 'Generated GPU' AS product_name, '{"cu_count":304}' AS extdata;
CREATE TABLE rocpd_info_kernel_symbol_0a_1b AS SELECT 16 AS id, 'saxpy(float*, int)' AS display_name, 24 AS arch_vgpr_count, 8 AS accum_vgpr_count;
CREATE TABLE rocpd_event_0a_1b (id INTEGER PRIMARY KEY, category_id, stack_id, extdata);
INSERT INTO rocpd_event_0a_1b VALUES (1, 2, 1, '{"message":"solve"}'), (2, 1, 2, '{}'), (3, 1, 3, '{}'), (4, 2, 4, '{"message":"launched"}'), (5, 0, 2, '{}'), (6, 0, 3, '{}');
CREATE TABLE rocpd_region_0a_1b (pid, tid, start, end, name_id, event_id);
INSERT INTO rocpd_region_0a_1b VALUES (1, 1, 9000000000000140, 9000000000000145, 4, 3), (1, 1, 9000000000000110, 9000000000000130, 3, 2), (1, 1, 9000000000000100, 9000000000000200, 5, 1);
CREATE TABLE rocpd_track_0a_1b AS SELECT 1 AS id, 1 AS pid, 1 AS tid;
CREATE TABLE rocpd_sample_0a_1b AS SELECT 1 AS track_id, 9000000000000150 AS timestamp, 4 AS event_id;
CREATE TABLE rocpd_memory_copy_0a_1b AS SELECT 1 AS pid, 9000000000000250 AS start, 9000000000000290 AS end, 6 AS name_id, 7 AS dst_agent_id, 5 AS stream_id, 4096 AS size, 5 AS event_id;
CREATE TABLE rocpd_kernel_dispatch_0a_1b AS SELECT 1 AS pid, 9000000000000301 AS start, 9000000000000370 AS end, 16 AS kernel_id, 7 AS agent_id, 1 AS queue_id, 5 AS stream_id, 6 AS event_id,
	2048 AS group_segment_size, 256 AS workgroup_size_x, 2 AS workgroup_size_y, 1 AS workgroup_size_z, 1000 AS grid_size_x, 8 AS grid_size_y, 1 AS grid_size_z;
