FROM python:3.12-slim
WORKDIR /src
COPY . .
RUN pip install --no-cache-dir '.[documents]'
RUN useradd --create-home crawler
USER crawler
WORKDIR /home/crawler
EXPOSE 8000
CMD ["rulecrawler", "serve", "--host", "0.0.0.0", "--admin", "--crawl-every", "30"]
