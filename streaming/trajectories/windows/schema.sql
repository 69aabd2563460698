-- Version 1. Times are UTC, and a cluster_id of -1 is noise. docs/traces.md explains the columns.
CREATE TABLE meta (key VARCHAR PRIMARY KEY, value VARCHAR);
CREATE TABLE windows (
    window_id INTEGER, start_time TIMESTAMP, end_time TIMESTAMP, n_points INTEGER,
    n_clusters INTEGER, purity DOUBLE, rand DOUBLE, ari DOUBLE, ssq DOUBLE, silhouette DOUBLE
);
CREATE TABLE micro_clusters (
    window_id INTEGER, micro_id BIGINT, cluster_id INTEGER, lon DOUBLE, lat DOUBLE,
    radius_m DOUBLE, weight DOUBLE
);
CREATE TABLE clusters (
    window_id INTEGER, cluster_id INTEGER, lon DOUBLE, lat DOUBLE, radius_m DOUBLE,
    n_points INTEGER, n_vehicles INTEGER, mean_speed_kmh DOUBLE
);
CREATE TABLE assignments (
    window_id INTEGER, vehicle VARCHAR, time TIMESTAMP, lon DOUBLE, lat DOUBLE, speed_kmh FLOAT,
    micro_id BIGINT, cluster_id INTEGER
);
CREATE TABLE events (window_id INTEGER, kind VARCHAR, before INTEGER[], after INTEGER[]);
CREATE TABLE model_state (state BLOB);
