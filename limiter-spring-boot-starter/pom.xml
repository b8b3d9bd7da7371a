<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.concurrencylimiter</groupId>
    <artifactId>limiter-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>limiter-spring-boot-starter</artifactId>
  <description>The one dependency that a Spring Boot application adds.</description>

  <properties>
    <module.name>io.github.concurrencylimiter.spring.starter</module.name>
    <spring-boot.version>${spring-boot.oldest.version}</spring-boot.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.concurrencylimiter</groupId>
      <artifactId>limiter-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.concurrencylimiter</groupId>
      <artifactId>limiter-spring-boot-autoconfigure</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-aop</artifactId>
    </dependency>
    <dependency>
      <groupId>org.aspectj</groupId>
      <artifactId>aspectjweaver</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
  </dependencies>
</project>
