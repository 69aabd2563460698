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
  title: Chameleon 2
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
  title: Rock the KASBA, arXiv:2411.17838
  date: 2024
geliou:
  type: thesis
  author: [Geliou, Nikiel, Fytros]
  title: Application of data mining techniques in time series data analysis
  genre: Thesis
  publisher: TEI of Western Greece
  date: 2015
