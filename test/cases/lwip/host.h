/* An lwIP host with one interface, on which connections are established without a handshake. */
#ifndef LINEWISE_TEST_LWIP_HOST_H
#define LINEWISE_TEST_LWIP_HOST_H

#include "lwip/init.h"
#include "lwip/ip.h"
#include "lwip/priv/tcp_priv.h"

enum {
    PAYLOAD = 64,
    LOCAL_PORT = 80,
    FIRST_REMOTE_PORT = 1000,
    RECEIVE_SEQUENCE = 100,
    SEND_SEQUENCE = 500,
    WINDOW = 4000,
};

static const ip4_addr_t local = IPADDR4_INIT_BYTES(10, 0, 0, 1);
static const ip4_addr_t remote = IPADDR4_INIT_BYTES(10, 0, 0, 2);
static const ip4_addr_t netmask = IPADDR4_INIT_BYTES(255, 0, 0, 0);
static struct netif interface;
static int packets_sent;

u32_t sys_now(void)
{
    return 0;
}

static err_t transmit(struct netif *netif, struct pbuf *packet, const ip4_addr_t *next_hop)
{
    packets_sent++;
    return ERR_OK;
}

static err_t set_up(struct netif *netif)
{
    netif->output = transmit;
    netif->mtu = 1500;
    return ERR_OK;
}

/* It is left as ip4_input() leaves it for a packet from `remote`. */
static void start_host(void)
{
    lwip_init();
    netif_add(&interface, &local, &netmask, &local, NULL, set_up, ip_input);
    netif_set_up(&interface);
    netif_set_link_up(&interface);
    ip_data.current_iphdr_src = remote;
    ip_data.current_iphdr_dest = local;
    ip_data.current_netif = ip_data.current_input_netif = &interface;
}

static struct tcp_pcb *establish(int remote_port, tcp_recv_fn consume)
{
    struct tcp_pcb *pcb = tcp_new();
    pcb->state = ESTABLISHED;
    pcb->local_ip = local;
    pcb->remote_ip = remote;
    pcb->local_port = LOCAL_PORT;
    pcb->remote_port = remote_port;
    pcb->rcv_nxt = RECEIVE_SEQUENCE;
    pcb->rcv_ann_right_edge = RECEIVE_SEQUENCE + pcb->rcv_wnd;
    pcb->snd_nxt = pcb->lastack = pcb->snd_lbb = pcb->snd_wl2 = SEND_SEQUENCE;
    pcb->snd_wl1 = RECEIVE_SEQUENCE - 1;
    pcb->snd_wnd = pcb->snd_wnd_max = pcb->cwnd = WINDOW;
    tcp_recv(pcb, consume);
    TCP_REG_ACTIVE(pcb);
    return pcb;
}

#endif
