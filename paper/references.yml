karypis:
  type: article
  author: [Karypis, Han, Kumar]
  title: "Chameleon: hierarchical clustering using dynamic modeling"
  date: 1999
  parent: { type: periodical, title: IEEE Computer, volume: 32, issue: 8 }
shatovska:
  type: misc
  author: [Shatovska, Kameneva]
  title: Building the connectivity graph in an algorithm for clustering complex objects (in Russian)
  date: 2015
  serial-number: { doi: 10.15587/2313-8416.2015.42641 }
barton:
  type: article
  author: [Barton, Bruna, Kordík]
  title: "Chameleon 2: An Improved Graph-Based Clustering Algorithm"
  date: 2019
  parent: { type: periodical, title: ACM TKDD }
cao:
  type: article
  author: [Cao, Ester, Qian, Zhou]
  title: Density-based clustering over an evolving data stream with noise
  date: 2006
  parent: { type: proceedings, title: SDM }
aggarwal:
  type: article
  author: [Aggarwal, Han, Wang, Yu]
  title: A framework for clustering evolving data streams
  date: 2003
  parent: { type: proceedings, title: VLDB }
kranen:
  type: article
  author: [Kranen, Assent, Baldauf, Seidl]
  title: "The ClusTree: indexing micro-clusters for anytime stream mining"
  date: 2011
  parent: { type: periodical, title: Knowledge and Information Systems }
wang:
  type: article
  author: [Wang et al.]
  title: "Data stream clustering: an in-depth empirical study"
  date: 2023
  parent: { type: proceedings, title: SIGMOD }
gagolewski:
  type: article
  author: [Gagolewski]
  title: A framework for benchmarking clustering algorithms
  date: 2022
  parent: { type: periodical, title: SoftwareX, volume: 20 }
souza:
  type: article
  author: [Souza, Silva, Gama, Batista]
  title: Data stream classification guided by clustering on nonstationary environments and extreme verification latency
  date: 2015
  parent: { type: proceedings, title: SDM }
yuan:
  type: misc
  author: [Yuan et al.]
  title: T-Drive trajectory data sample, Microsoft Research; ACM SIGSPATIAL 2010 and KDD
  date: 2011
kontonis:
  type: thesis
  author: [Kontonis]
  title: Clustering complex data streams
  genre: MSc thesis
  publisher: University of Piraeus
  date: 2017
xu:
  type: article
  author: [Xu, Guan, Ma, Huang]
  title: Hotspot mining of trajectory data based on K-means (in Chinese)
  date: 2021
  parent: { type: periodical, title: Computer and Modernization, issue: 10 }
dau:
  type: misc
  author: [Dau et al.]
  title: The UCR time series archive
  date: 2018
holder:
  type: misc
  author: [Holder, Bagnall]
  title: "Rock the KASBA: Blazingly Fast and Accurate Time Series Clustering"
  publisher: arXiv:2411.17838
  date: 2024
geliou:
  type: thesis
  author: [Geliou, Nikiel, Fytros]
  title: Application of data mining techniques in time series data analysis
  genre: Thesis
  publisher: TEI of Western Greece
  date: 2015
ester:
  type: article
  author: [Ester, Kriegel, Sander, Xu]
  title: "A density-based algorithm for discovering clusters in large spatial databases with noise"
  date: 1996
  parent: { type: proceedings, title: KDD }
campello:
  type: article
  author: [Campello, Moulavi, Sander]
  title: "Density-based clustering based on hierarchical density estimates"
  date: 2013
  parent: { type: proceedings, title: PAKDD }
genie:
  type: article
  author: [Gagolewski, Bartoszuk, Cena]
  title: "Genie: a new, fast, and outlier-resistant hierarchical clustering algorithm"
  date: 2016
  parent: { type: periodical, title: Information Sciences, volume: 363 }
lumbermark:
  type: misc
  author: [Gagolewski]
  title: "Lumbermark: resistant clustering by chopping up mutual reachability minimum spanning trees"
  date: 2026
  publisher: arXiv:2604.07143
luxburg:
  type: article
  author: [von Luxburg]
  title: "A tutorial on spectral clustering"
  date: 2007
  parent: { type: periodical, title: Statistics and Computing, volume: 17 }
zelnik:
  type: article
  author: [Zelnik-Manor, Perona]
  title: "Self-tuning spectral clustering"
  date: 2004
  parent: { type: proceedings, title: NIPS }
traag:
  type: article
  author: [Traag, Waltman, van Eck]
  title: "From Louvain to Leiden: guaranteeing well-connected communities"
  date: 2019
  parent: { type: periodical, title: Scientific Reports, volume: 9 }
umap:
  type: misc
  author: [McInnes, Healy, Melville]
  title: "UMAP: uniform manifold approximation and projection for dimension reduction"
  date: 2018
  publisher: arXiv:1802.03426
nunez:
  type: article
  author: [Nunez-Iglesias, Kennedy, Parag, Shi, Chklovskii]
  title: "Machine learning of hierarchical clustering to segment 2D and 3D images"
  date: 2013
  parent: { type: periodical, title: PLoS ONE, volume: 8 }
yadav:
  type: article
  author: [Yadav, Kobren, Monath, McCallum]
  title: "Supervised hierarchical clustering with exponential linkage"
  date: 2019
  parent: { type: proceedings, title: ICML }
demsar:
  type: article
  author: [Demšar]
  title: "Statistical comparisons of classifiers over multiple data sets"
  date: 2006
  parent: { type: periodical, title: JMLR, volume: 7 }
river:
  type: article
  author: [Montiel et al.]
  title: "River: machine learning for streaming data in Python"
  date: 2021
  parent: { type: periodical, title: JMLR, volume: 22 }
tan:
  type: article
  author: [Tan, Ting, Liu]
  title: "Fast anomaly detection for streaming data"
  date: 2011
  parent: { type: proceedings, title: IJCAI }
gong:
  type: article
  author: [Gong, Sato, Yamamoto, Miwa, Morikawa]
  title: "Identification of activity stop locations in GPS trajectories by density-based clustering method combined with support vector machines"
  date: 2015
  parent: { type: periodical, title: Journal of Modern Transportation, volume: 23 }
liu:
  type: article
  author: [Liu, de Souza, Matwin, Sydow]
  title: "Knowledge-based clustering of ship trajectories using density-based approach"
  date: 2014
  parent: { type: proceedings, title: IEEE Big Data }
dempster:
  type: article
  author: [Dempster, Schmidt, Webb]
  title: "MiniRocket: a very fast (almost) deterministic transform for time series classification"
  date: 2021
  parent: { type: proceedings, title: KDD }
evoc:
  type: misc
  author: [McInnes]
  title: "EVoC: embedding vector oriented clustering"
  publisher: Software, Tutte Institute
