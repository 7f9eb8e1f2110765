# One image for the master, the workers, the scheduler and Kubernetes pods: docker build -f conf/Dockerfile .
FROM apache/spark:4.3.0-scala2.13-java25-python3-ubuntu
USER root

# The image's own Python is older than litatlas needs, so uv brings one.
ENV UV_PYTHON_INSTALL_DIR=/opt/python LITATLAS_CACHE=/var/cache/litatlas
COPY . /opt/litatlas
RUN pip install --no-cache-dir uv \
    && uv venv --python 3.15 /opt/venv \
    && uv pip install --no-cache --compile-bytecode --python /opt/venv/bin/python /opt/litatlas
ENV PATH=/opt/venv/bin:/opt/spark/bin:$PATH PYSPARK_PYTHON=/opt/venv/bin/python

# The demo leaves the Delta jars and the compiled kernels in the cache.
RUN litatlas demo --workspace /tmp/demo && rm -r /tmp/demo \
    && cp /var/cache/litatlas/jars/*.jar /opt/spark/jars/ \
    && mkdir -p /data/workspace /opt/spark/work \
    && chown -R spark /var/cache/litatlas /data/workspace /opt/spark/work
USER spark
