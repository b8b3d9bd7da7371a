package io.github.concurrencylimiter.benchmarks.overload;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.pool.AbstractChannelPoolHandler;
import io.netty.channel.pool.FixedChannelPool;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AttributeKey;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** An HTTP server on loopback and its client. Bare Netty, so that two cores can carry 8,000 requests a second. */
@SuppressWarnings("FutureReturnValueIgnored") // A request that fails is never answered, and so is missing from goodput.
final class LoopbackHttp implements AutoCloseable {

    /** More than any guard and the backend hold. Without a bound, a stall opens sockets until there are none left. */
    private static final int MOST_CONNECTIONS = 1500;

    private static final AttributeKey<Consumer<Boolean>> CALLER = AttributeKey.valueOf("caller");

    private final EventLoopGroup serverLoop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final EventLoopGroup clientLoop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final FixedChannelPool connections;

    /** The service gives whether to answer 200 or 503. */
    LoopbackHttp(Supplier<CompletableFuture<Boolean>> service) {
        Channel server = new ServerBootstrap()
                .group(serverLoop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpServerCodec(), new Requests(service));
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
        Bootstrap client = new Bootstrap()
                .group(clientLoop)
                .channel(NioSocketChannel.class)
                .remoteAddress(server.localAddress());
        AbstractChannelPoolHandler pipelines = new AbstractChannelPoolHandler() {
            @Override
            public void channelCreated(Channel channel) {
                channel.pipeline().addLast(new HttpClientCodec(), new Responses());
            }
        };
        connections = new FixedChannelPool(client, pipelines, MOST_CONNECTIONS);
    }

    /** Sends as soon as the pool has a connection. The caller hears whether the answer was 200. */
    void get(Consumer<Boolean> caller) {
        clientLoop.execute(() -> connections.acquire().addListener(acquired -> {
            Channel channel = (Channel) acquired.sync().getNow();
            channel.attr(CALLER).set(caller);
            channel.writeAndFlush(new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"));
        }));
    }

    @Override
    public void close() {
        serverLoop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
        clientLoop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private static final class Requests extends SimpleChannelInboundHandler<HttpRequest> {

        private final Supplier<CompletableFuture<Boolean>> service;

        Requests(Supplier<CompletableFuture<Boolean>> service) {
            this.service = service;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
            service.get().thenAccept(served -> {
                HttpResponse response = new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1, served ? HttpResponseStatus.OK : HttpResponseStatus.SERVICE_UNAVAILABLE);
                HttpUtil.setContentLength(response, 0);
                context.writeAndFlush(response);
            });
        }
    }

    private final class Responses extends SimpleChannelInboundHandler<HttpResponse> {

        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpResponse response) {
            context.channel().attr(CALLER).get().accept(response.status().equals(HttpResponseStatus.OK));
            connections.release(context.channel());
        }
    }
}
